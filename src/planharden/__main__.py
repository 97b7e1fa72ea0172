from planharden.cli.main import main

main()
