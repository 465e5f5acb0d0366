from dtree_cli.commands.app import main

main()
