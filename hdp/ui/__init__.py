"""What the screens are made of: charts, widgets and reports."""
