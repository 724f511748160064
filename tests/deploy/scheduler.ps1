# Stand-ins for what only Windows has. Registering a task writes it to task.json.
function icacls { $global:LASTEXITCODE = 0 }
function Get-ScheduledTask { }
function Start-ScheduledTask { }
function New-ScheduledTaskAction($Execute, $Argument, $WorkingDirectory) { [hashtable] $PSBoundParameters }
function New-ScheduledTaskPrincipal { "$args" }
function New-ScheduledTaskSettingsSet { "$args" }
function New-ScheduledTaskTrigger { "$args" }
function Register-ScheduledTask($TaskName, $Action, $Principal, $Trigger, $Settings) {
    $PSBoundParameters | ConvertTo-Json | Set-Content task.json
}
