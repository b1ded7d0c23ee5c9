"""The tabs of the Models page."""
