"""Answers drawn from the vault: the hook's verdict and search. All private."""
