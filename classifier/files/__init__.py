"""What users bring and take away: study files, tables and pasted cells."""
