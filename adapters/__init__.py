"""One package per agent. No other folder knows an agent's name or format. All private."""
