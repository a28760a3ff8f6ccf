@echo off
setlocal DisableDelayedExpansion
title mcreport - keep this window open
rem Windows takes only this one file out of a zip when it is double-clicked there.
if not exist "%~dp0python\python.exe" goto packed
echo mcreport is starting, and will open in your browser.
echo Keep this window open while you work. Close it to stop mcreport.
echo.
"%~dp0python\python.exe" -I -B -m mcreport app %*
if "%errorlevel%"=="0" exit /b 0
echo.
echo mcreport has stopped. Any message above says why.
pause
exit /b 1

:packed
echo mcreport cannot start from inside the zip, or away from its "python" folder.
echo Right-click the zip, choose "Extract All", and double-click "Start mcreport" in the new folder.
pause
exit /b 1
