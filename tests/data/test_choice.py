import numpy as np
import pandas as pd
import pytest

from gmm_app.tables import choose_columns, read_table

N = 120
rng = np.random.default_rng(0)
a, b = rng.normal(170, 9, N).round(1), rng.normal(65, 8, N).round(1)
whole = rng.integers(18, 90, N)


def choice(**columns):
    return choose_columns(read_table(pd.DataFrame(columns).to_csv(index=False)))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(N), "row_number"),
        ("n", rng.permutation(N + 20)[:N] + 1000, "row_number"),
        ("n", np.tile(np.arange(N // 3), 3), "row_number"),
        ("t", np.arange(N) / 10, "row_number"),
        ("CustomerID", rng.integers(1, 10**6, N), "id"),
        ("学号", rng.integers(1, 10**6, N), "id"),
        ("place", [f"{v:05}" for v in rng.integers(1, 10**5, N)], "id"),
        ("c", np.full(N, 7.5), "constant"),
        ("sex", rng.integers(0, 2, N), "code"),
        ("Year", rng.integers(1950, 2020, N), "date"),
        ("when", 20240100 + rng.integers(1, 29, N), "date"),
        ("date", rng.integers(45000, 45400, N), "date"),
        ("time", rng.integers(1.6e9, 1.7e9, N), "date"),
        ("both", a + b, "redundant"),
        ("inches", (a / 2.54).round(1), "redundant"),
        ("extra", np.where(np.arange(N) % 4, np.nan, rng.normal(size=N)), "gaps"),
        ("extra", np.full(N, np.nan), "empty"),
    ],
)
def test_what_is_left_out_is_named(name, values, reason):
    chosen = choice(a=a, b=b, **{name: values})
    assert (chosen.used, chosen.left_out) == (("a", "b"), {name: reason})
    assert name in str(chosen.notes[0])
    assert name in str(chosen.reason(name))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", whole),
        ("velocity", np.sort(rng.choice(np.arange(9000, 35000), N, replace=False))),
        ("reaction time", rng.integers(200, 900, N)),
        ("income per year", rng.integers(1500, 2200, N)),
        ("body mass index", whole),
        ("number of visits", whole),
        ("no. of visits", whole),
        ("NO", whole),
        ("humid", whole),
        ("close", (a + rng.normal(0, 0.5, N)).round(1)),
        ("tiny", rng.normal(size=N) * 1e-30),
        ("some gaps", np.where(np.arange(N) % 5, rng.normal(size=N), np.nan)),
    ],
)
def test_measurements_stay(name, values):
    assert choice(a=a, b=b, **{name: values}).used == ("a", "b", name)


def test_the_total_goes_wherever_it_stands():
    assert choice(total=a + b, a=a, b=b).left_out == {"total": "redundant"}


def test_a_wild_row_or_a_far_group_does_not_make_columns_redundant():
    for far in (np.arange(N) == 0, np.arange(N) % 2):
        assert choice(a=a + 1e9 * far, b=b + 1e9 * far).used == ("a", "b")


def test_few_rows_do_not_make_columns_redundant():
    columns = {f"c{j}": rng.normal(size=6) for j in range(12)}
    assert choice(**columns).used == tuple(columns)


def test_ratings_are_used_when_there_is_nothing_else():
    ratings = {name: rng.integers(1, 6, N) for name in ("q1", "q2", "class")}
    chosen = choice(id=np.arange(N), **ratings)
    assert (chosen.used, chosen.labels[0]) == (("q1", "q2"), "class")


def test_gaps_in_several_columns_leave_half_the_rows():
    gappy = {f"g{j}": np.where(np.arange(N) % 3 == j, np.nan, rng.normal(size=N)) for j in range(3)}
    assert choice(a=a, **gappy).used == ("a", "g0")


def test_labels_are_offered():
    kind, site = rng.choice(["u", "v"], N), rng.integers(1, 4, N)
    assert choice(a=a, site=site, name=[f"p{n}" for n in range(N)], kind=kind).labels == (
        "kind",
        "site",
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("order", [1, -1])
def test_a_filtered_register_is_an_id_under_any_name(seed, order):
    serial = 40_000 + np.cumsum(np.random.default_rng(seed).geometric(0.1, 2 * N))
    assert choice(Matrikel=serial[::order], a=[*a, *b]).left_out == {"Matrikel": "id"}
    assert choice(Matrikel=serial).used == ("Matrikel",)


def test_a_short_column_in_strict_order_is_called_ambiguous():
    table = read_table("n,a\n" + "".join(f"{i * i},{a[i]}\n" for i in range(30)))
    assert choose_columns(table).used == ("n", "a")
    assert "If it is an ID" in str(table.column("n").notes[0])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("means", [[0], [-2, 2], [-3, 0, 3]])
def test_a_measurement_that_the_file_is_sorted_by_stays(seed, means):
    rng = np.random.default_rng(seed)
    price = np.sort(1e6 * (20 + rng.normal(rng.choice(means, 2 * N)))).astype(int)
    assert choice(price=price, a=[*a, *b]).used == ("price", "a")
