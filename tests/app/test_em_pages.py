def test_open(open_page):
    page = open_page("em_2d?data=faithful")
    assert len(page.show.panels) == 2
    assert page.set("k", 4).show
    assert page.visit.page == "em_2d"
    assert open_page("").show
