"""Launch an agent with recall injected."""
