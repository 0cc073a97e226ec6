from mpcbench_cli.main import main

# The server's worker processes import this file too.
if __name__ == "__main__":
    main()
