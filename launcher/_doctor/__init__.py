"""What `recall doctor` looks at."""
