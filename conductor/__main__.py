from conductor.cli.main import main

main()
