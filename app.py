"""`streamlit run app.py` starts here."""

from gmm_app import shell

shell.run()
