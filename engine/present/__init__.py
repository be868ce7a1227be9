"""Results as charts, tables, sentences, reports and scripts."""
