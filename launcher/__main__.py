from recall.launcher._cli import main

main()
