from mpcbench_cli.main import main

main()
