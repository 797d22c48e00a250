"""What only the dashboard and the command line need: drafts, their edits, stored tables, jobs and caches."""
