"""The Streamlit server, and the sign-in that stands before it."""
