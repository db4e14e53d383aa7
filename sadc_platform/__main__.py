from sadc_platform.cli.main import main

main()
