"""The real agent CLIs, run under `recall wrap` against a scripted model."""
