from wayhawk.cli import main

main()
