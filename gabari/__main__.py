from gabari.cli.main import main

main()
