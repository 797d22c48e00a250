"""The commands that cli.py lists. Each imports the engine when it runs, so that --help is instant."""
