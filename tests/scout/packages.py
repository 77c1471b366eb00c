"""Publishes packages on the stand-in registry."""

import io
import json
import tarfile
import zipfile


def tarball(files, root="package/"):
    """A value of None makes a link to the first file."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(root + name)
            if text is None:
                member.type, member.linkname = tarfile.SYMTYPE, next(iter(files))
            member.size = len((text or "").encode())
            archive.addfile(member, io.BytesIO((text or "").encode()))
    return data.getvalue()


def publish_npm(registry, repo, files, version="1.2.0", on_main="1.2.0", name="widget"):
    repo.files["package.json"] = json.dumps({"name": name, "version": on_main})
    registry.pages[f"/{name}/latest"] = {"version": version, "dist": {"tarball": f"{registry.origin}/widget.tgz"}}
    registry.pages["/widget.tgz"] = tarball(files)


def publish_pypi(registry, repo, files, wheel=False):
    repo.files["pyproject.toml"] = '[project]\nname = "Widget_Kit"\nversion = "1.2.0"\n'
    name, kind = ("widget_kit-1.2.0-py3-none-any.whl", "bdist_wheel") if wheel else ("widget_kit-1.2.0.tar.gz", "sdist")
    listed = {"packagetype": kind, "filename": name, "url": f"{registry.origin}/files/{name}", "yanked": False}
    registry.pages["/pypi/widget-kit/json"] = {"info": {"version": "1.2.0"}, "urls": [listed]}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    registry.pages[f"/files/{name}"] = data.getvalue() if wheel else tarball(files, "widget_kit-1.2.0/")
