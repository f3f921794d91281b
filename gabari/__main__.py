from gabari.cli import main

main()
