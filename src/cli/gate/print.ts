import { renderReport, type Format } from '../../report/report.ts';
import type { Subject } from '../../report/subject.ts';

// A reader such as head may leave early. The exit code is still the verdict.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

export function printReport(subject: Subject, format: Format): void {
  const colour = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(renderReport(subject, format, { colour }));
}
