"""Reading, writing, reviewing and guarding with pages."""
