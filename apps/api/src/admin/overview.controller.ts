import { Controller, Get, HttpCode, Param, Post, Query, UseGuards } from '@nestjs/common';
import { AppError } from '@renderhall/errors';
import { Dispatcher, Workers } from '@renderhall/jobs';
import { z } from 'zod';
import { AsId, parsedBy } from './input.js';
import { OperatorGuard } from './operator-access.js';
import { Overview } from './overview.js';
import type { Activity, History, Period, Usage } from './wire.js';

const HistoryQuery = z.object({ period: z.enum(['hour', 'day', 'week']).default('hour') });

@Controller('admin/api')
@UseGuards(OperatorGuard)
export class OverviewController {
  constructor(
    private readonly overview: Overview,
    private readonly dispatcher: Dispatcher,
    private readonly workers: Workers,
  ) {}

  @Get('activity')
  activity(): Promise<Activity> {
    return this.overview.activity();
  }

  @Get('history')
  history(@Query(parsedBy(HistoryQuery)) { period }: { period: Period }): Promise<History> {
    return this.overview.history(period);
  }

  @Get('usage')
  usage(): Promise<Usage> {
    return this.overview.usage();
  }

  @Post('queues/:name/pause')
  @HttpCode(204)
  pause(@Param('name') name: string): Promise<void> {
    return this.queue(name).pause();
  }

  @Post('queues/:name/resume')
  @HttpCode(204)
  resume(@Param('name') name: string): Promise<void> {
    return this.queue(name).resume();
  }

  @Post('workers/:name/drain')
  @HttpCode(204)
  drain(@Param('name', AsId) name: string): Promise<void> {
    return this.workers.setDraining(name, true);
  }

  @Post('workers/:name/resume')
  @HttpCode(204)
  stopDraining(@Param('name', AsId) name: string): Promise<void> {
    return this.workers.setDraining(name, false);
  }

  private queue(name: string) {
    const queue = this.dispatcher.queues.find((each) => each.name === name);
    if (!queue) throw new AppError('NOT_FOUND', 'There is no such queue.');
    return queue;
  }
}
