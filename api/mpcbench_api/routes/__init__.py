"""One module for each resource. Every module here has a `router`, which the app includes."""
