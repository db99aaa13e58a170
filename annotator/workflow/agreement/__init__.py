"""How far people agree, for the reports and the data card."""
