import '@fontsource-variable/inter/wght.css';
import { createRoot } from 'react-dom/client';
import { Entrance } from './shell/entrance.tsx';
import { applyTheme, storedTheme } from './shell/theme.tsx';
import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/pages.css';
import './styles/run.css';
import './styles/screen.css';
import './styles/approval.css';
import './styles/timeline.css';

applyTheme(storedTheme());
createRoot(document.querySelector('#root')!).render(<Entrance />);
