@echo off
setlocal DisableDelayedExpansion
if not exist "%~dp0python\python.exe" goto packed
"%~dp0python\python.exe" -I -B -m mcreport %*
exit /b %errorlevel%

:packed
echo mcreport cannot start from inside the zip, or away from its "python" folder.
echo Right-click the zip, choose "Extract All", and use the new folder.
rem With no arguments it was double-clicked, and its window would close unread.
if "%~1"=="" pause
exit /b 2
