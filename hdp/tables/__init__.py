"""Any file as a grid of text: sheets, headers, numbers, questions, export. It knows no task."""
