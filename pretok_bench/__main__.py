from pretok_bench.cli import main

main()
