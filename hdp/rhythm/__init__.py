"""RR intervals in, atrial fibrillation (AF) burden out."""
