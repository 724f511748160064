<#
.SYNOPSIS
Runs a moonfarm worker as LOCAL SERVICE from start-up on. Run it as an administrator; run it again to change the worker.
.DESCRIPTION
The broker's URL comes from FARM_BROKER_URL or a prompt, and never from a parameter, which would be kept in the history.
.EXAMPLE
.\install-worker.ps1 -Python C:\moonfarm\Scripts\python.exe -Options '--jobs', '4', '--allow', 'C:\subjects'
.EXAMPLE
.\install-worker.ps1 -Uninstall
#>
[CmdletBinding(DefaultParameterSetName = 'Install')]
param(
    # The Python that has moonfarm. LOCAL SERVICE must be able to read it, so not one in a user's profile.
    [Parameter(Mandatory, ParameterSetName = 'Install')] [string] $Python,
    # For `farm worker`.
    [Parameter(ParameterSetName = 'Install')] [string[]] $Options = @(),
    [Parameter(Mandatory, ParameterSetName = 'Uninstall')] [switch] $Uninstall
)
Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

$name = 'moonfarm-worker'
# Not ProgramData, where any user could have made the folder first.
$folder = Join-Path $env:ProgramFiles $name
$data = Join-Path $folder 'data'
$system, $administrators, $localService = 'S-1-5-18', 'S-1-5-32-544', 'S-1-5-19'

function Remove-Task {
    if (Get-ScheduledTask -TaskName $name -ErrorAction SilentlyContinue) {
        Stop-ScheduledTask -TaskName $name
        Unregister-ScheduledTask -TaskName $name -Confirm:$false
    }
}

function Set-Access {
    icacls @args | Out-Null
    if ($LASTEXITCODE) { throw "cannot set the permissions of $folder" }
}

if ($Uninstall) {
    Remove-Task
    if (Test-Path -LiteralPath $folder) { Remove-Item -LiteralPath $folder -Recurse -Force }
    return
}

$Python = (Get-Item -LiteralPath $Python).FullName
$broker = $env:FARM_BROKER_URL
if (-not $broker) {
    $broker = [Net.NetworkCredential]::new('', (Read-Host "The broker's URL" -AsSecureString)).Password
}

# A wrong URL or password should fail here, and not in a log.
$before, $env:FARM_BROKER_URL = $env:FARM_BROKER_URL, $broker
try { & $Python -P -m farm status } finally { $env:FARM_BROKER_URL = $before }
if ($LASTEXITCODE) { throw 'nothing was installed, because `farm status` failed' }

Remove-Task
New-Item -ItemType Directory -Force -Path $data | Out-Null
# Before the password is written. The worker may change only its data.
Set-Access $folder /inheritance:r /grant:r "*${system}:(OI)(CI)F" "*${administrators}:(OI)(CI)F" "*${localService}:(OI)(CI)RX"
Set-Access $data /grant:r "*${localService}:(OI)(CI)M"
@{ broker = $broker; options = $Options } | ConvertTo-Json |
    Set-Content -LiteralPath (Join-Path $folder 'worker.json') -Encoding UTF8
$script = Join-Path $folder 'run_worker.py'
Copy-Item -LiteralPath (Join-Path $PSScriptRoot 'run_worker.py') -Destination $script

$task = @{
    TaskName  = $name
    Action    = New-ScheduledTaskAction -Execute $Python -Argument "`"$script`"" -WorkingDirectory $data
    Principal = New-ScheduledTaskPrincipal -UserId $localService -LogonType ServiceAccount
    # The scheduler does not restart a program that exits, so it is started each minute unless it is running.
    Trigger   = @(
        New-ScheduledTaskTrigger -AtStartup
        New-ScheduledTaskTrigger -Once -At (Get-Date) -RepetitionInterval (New-TimeSpan -Minutes 1)
    )
    Settings  = New-ScheduledTaskSettingsSet -MultipleInstances IgnoreNew -ExecutionTimeLimit ([TimeSpan]::Zero) `
        -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
}
Register-ScheduledTask @task | Out-Null
Start-ScheduledTask -TaskName $name
"The task $name is started. Its log is $(Join-Path $data 'worker.log')"
