; The Windows installer. It writes only to the user's own folders and registry.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!define BUILD "..\build\windows"
!include "${BUILD}\names.nsh"
!include LogicLib.nsh
!include MUI2.nsh

!define APP "$INSTDIR\smartsw.exe"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\SMARTS"

Name "SMARTS"
BrandingText "SMARTS ${VERSION}"
OutFile "..\dist\${FILE}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\SMARTS"

!define MUI_ICON "${BUILD}\icon.ico"
!define MUI_UNICON "${BUILD}\icon.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs SMARTS ${VERSION} for you alone, in place of any \
  other version. It needs no administrator, and your saved work stays as it is."
!define MUI_FINISHPAGE_TEXT "SMARTS is now in the Start menu."
!define MUI_FINISHPAGE_RUN "${APP}"
!define MUI_FINISHPAGE_RUN_TEXT "Open SMARTS"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes SMARTS. Your saved work and your settings stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "SMARTS is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      Abort "Nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

; By name, since the user may have saved files beside the program.
!macro RemoveProgram
  !insertmacro WaitUntilClosed "${APP}"
  !insertmacro WaitUntilClosed "$INSTDIR\smarts.exe"
  RMDir /r "$INSTDIR\_internal"
  Delete "${APP}"
  Delete "$INSTDIR\smarts.exe"
  Delete "$INSTDIR\prompt.cmd"
  Delete "$INSTDIR\uninstall.exe"
!macroend

!macro Associate EXTENSION TITLE
  WriteRegStr HKCU "${CLASSES}\.${EXTENSION}" "" "SMARTS.${EXTENSION}"
  WriteRegStr HKCU "${CLASSES}\SMARTS.${EXTENSION}" "" "${TITLE}"
  WriteRegStr HKCU "${CLASSES}\SMARTS.${EXTENSION}\DefaultIcon" "" "${APP},0"
  WriteRegStr HKCU "${CLASSES}\SMARTS.${EXTENSION}\shell\open\command" "" '"${APP}" "%1"'
!macroend

!macro Dissociate EXTENSION
  DeleteRegKey HKCU "${CLASSES}\SMARTS.${EXTENSION}"
  ReadRegStr $0 HKCU "${CLASSES}\.${EXTENSION}" ""
  ${If} $0 == "SMARTS.${EXTENSION}"
    DeleteRegKey HKCU "${CLASSES}\.${EXTENSION}"
  ${EndIf}
!macroend

!macro AnnounceAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Section Install
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUILD}\SMARTS\*"
  File prompt.cmd
  WriteUninstaller "$INSTDIR\uninstall.exe"

  SetOutPath "$DOCUMENTS" ; where the shortcuts start, and so where files are first saved
  CreateShortcut "$SMPROGRAMS\SMARTS.lnk" "${APP}"
  CreateShortcut "$SMPROGRAMS\SMARTS command prompt.lnk" "$SYSDIR\cmd.exe" \
    '/k call "$INSTDIR\prompt.cmd"'
  !insertmacro Associate smarts "SMARTS file"
  !insertmacro Associate critter "SMARTS critter"
  !insertmacro AnnounceAssociations

  WriteRegStr HKCU "${LISTING}" DisplayName "SMARTS"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${APP}"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\SMARTS.lnk"
  Delete "$SMPROGRAMS\SMARTS command prompt.lnk"
  !insertmacro Dissociate smarts
  !insertmacro Dissociate critter
  !insertmacro AnnounceAssociations
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
