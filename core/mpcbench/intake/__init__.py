"""Takes in other people's engines: from a folder, an archive or git, in their own layouts."""
