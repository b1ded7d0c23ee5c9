"""Link prediction with KBGAT."""
