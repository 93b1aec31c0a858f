"""Between what people type and the token ids that the sample models read and write."""
