"""The local web page. Each view gathers the results that the CLI gives, and a template shows them."""
