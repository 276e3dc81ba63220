from textmill.cli.main import main

main()
