from stream.archive.opening import archive_path as archive_path
