[(block) (list) (record) (translated) (raw_text)] @fold
