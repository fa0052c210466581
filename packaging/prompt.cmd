@set "PATH=%~dp0;%PATH%"
@smarts --help
