"""Tables in and out: skeleton recordings as other programs write them, and CSV for spreadsheets."""
