import ssl

import trustme


def server_context(authority, host="127.0.0.1"):
    """Return what a server needs to speak TLS as `host`, with a certificate from `authority`."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(host).configure_cert(context)
    return context


def new_authority(folder):
    """Return a certificate authority, and the file by which SSL_CERT_FILE makes a process trust it."""
    authority = trustme.CA()
    path = folder / "authority.pem"
    authority.cert_pem.write_to_path(path)
    return authority, str(path)
