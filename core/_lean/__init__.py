"""What the hook needs of core. Nothing here imports a package, or a slow part of the standard library."""
