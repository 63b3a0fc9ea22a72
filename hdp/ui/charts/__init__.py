"""Plotly figures from tables of numbers. Nothing here imports Streamlit."""
