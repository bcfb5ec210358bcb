"""Values over time as files for other programs: tables, plots and text files."""
