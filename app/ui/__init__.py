"""The pages: a script for each in `pages/`, and a folder for the parts of each."""
