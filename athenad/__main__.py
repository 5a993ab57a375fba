from athenad.cli import main

main()
