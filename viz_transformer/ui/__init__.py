"""The Streamlit app: thin pages over the Python API. No other package imports Streamlit."""
