from classifier.text.names import bare_key as bare_key
