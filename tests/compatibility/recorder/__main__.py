"""`python -m tests.compatibility.recorder`."""

# The service's worker processes run this file again, outside its package.
if __name__ == "__main__":
    from .command import main

    main()
